"""The exceptions that beginners meet, in plain words, where the message alone is not plain."""

import re

from course_lib.tutor.mutation.advice import Advice

FORMULA = "model formula"
# For each kind of fault: a pattern in the exception's text, and what it means.
_MEANINGS = {
    "shape": {
        r"broadcast|same length|same size|same first dimension|inconsistent numbers": (
            "Two things that are paired entry by entry differ in size."
        ),
        r"matmul|not aligned|[Dd]ot product shape": (
            "In a matrix product, the first needs as many columns as the second has rows."
        ),
        r"Expected (a )?2": "scikit-learn takes predictors as a table, even if it has one column.",
        r"to unpack": "The names on the left and the values on the right differ in number.",
        r"'list' and|and 'list'|multiply sequence|concatenate list|'list' object has no": (
            "A plain list lacks the arithmetic and methods of a NumPy array."
        ),
        r"converted to Python scalars|cannot convert the series": (
            "Something here takes a single number, and is given an array."
        ),
        r"not iterable": "A loop or a sum needs a collection, and is given a single value.",
    },
    "index": {
        r"out of (bounds|range)|out-of-bounds": "With n items, the positions run from 0 to n - 1.",
        r"too many indices|invalid index to scalar": "It has fewer axes than you index.",
        r"indices must be|as an integer|integer scalar": "It needs a whole number.",
        r"valid indices": "An array is indexed by whole numbers, a list of them, or a mask.",
    },
    "brackets": {
        r"object is not callable": "Round brackets call a function, and this is not one.",
        r"'(builtin_function_or_)?method'": "A method is used without the brackets that call it.",
    },
    "undefined name": {
        r"UnboundLocalError": "The variable is read before your function has given it a value.",
        r"NameError": "Check its spelling, and that it is an argument, set above, or imported.",
    },
    "condition": {r"truth value of": "`if`, `and`, `or` and `not` cannot take a whole array."},
    "result thrown away": {r"NoneType": "Something that is used here is `None`."},
    FORMULA: {r"SyntaxError|PatsyError": "The model's formula cannot be worked out. Print it."},
    "wrong label": {
        r"KeyError|InvalidIndexError": "A label or a setting is looked up, and it is not there."
    },
    "wrong function": {r"'numpy.ndarray' object has no": "That is a NumPy array, not a table."},
    "missing values": {
        r"contains NaN|infs? or (nans|NaNs)|SVD did not converge|is not finite": (
            "The data already holds NaN or infinity here."
        )
    },
    "option": {r"unexpected keyword": "Look up the function's parameters with `help`."},
}


def meaning_of(error: BaseException) -> Advice:
    """What Python's or a library's message means. Of one that is not known, nothing is said."""
    raised = f"{type(error).__name__}: {error}"
    for fault, meanings in _MEANINGS.items():
        for pattern, meaning in meanings.items():
            if re.search(pattern, raised):
                return Advice(fault, meaning)
    return Advice("exception", "")


def is_about_size(error: BaseException) -> bool:
    """Whether the shapes of the arrays on the failing line could explain it."""
    words = r"shape|size|dim|length|samples|axis|[12]-?[dD]|range|bounds|indices|unpack"
    return isinstance(error, ValueError | IndexError) and bool(re.search(words, str(error)))
