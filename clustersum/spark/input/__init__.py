"""From --input to one DataFrame, with no file or record passed over silently."""
