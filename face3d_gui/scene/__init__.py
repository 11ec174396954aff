"""Pictures made from arrays, with no Qt. Only `renderer` imports VTK."""
