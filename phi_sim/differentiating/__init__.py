"""One walk over the generated grad op makers, for both front ends."""
