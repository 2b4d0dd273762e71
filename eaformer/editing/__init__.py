"""What is done with a mask: words, erasing and layers."""
