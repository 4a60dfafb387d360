"""The uses of a definition: `finding` sorts the lines with its name, and `listing` lists them."""
