"""A module for each kind of exercise, with its subclass of `Key`. A stored key names its module."""
