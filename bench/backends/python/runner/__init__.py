"""What runs in the user's own Python, from 3.9 on. It needs only the standard library, and never imports
a framework that the user's code has not imported itself."""
