"""How each kind of target is judged and worded."""
