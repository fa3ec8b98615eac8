"""Problems: a generator's variants, how they are drawn, and the tests of their keys."""
