"""The one-shot diameter: how far apart the inputs lie that one output depends on."""
