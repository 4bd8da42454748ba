"""Five whole jobs. `data` has their inputs and settings, and each other module one library's way of doing them."""
