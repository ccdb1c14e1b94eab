"""The demo: a small web about an invented, harmless movement of sundial keepers."""
