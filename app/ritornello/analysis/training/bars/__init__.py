"""Training of the built-in bar tracker."""
