"""What only staff have: the marking schemes, the build and the grader."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"authoring.trial": ["try_answer"]}
)
