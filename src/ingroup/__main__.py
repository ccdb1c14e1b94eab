from ingroup.cli import main

main()
