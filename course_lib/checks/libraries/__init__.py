"""Code that works in older libraries, such as Colab's, and not in the grader's."""
