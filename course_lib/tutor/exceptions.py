"""The exceptions that beginners meet, in plain words."""

import re

from course_lib.tutor.mutation.mutations import Advice

# A pattern in the exception's text, the kind of fault, and what it means.
_MEANINGS = [
    (
        r"bitwise_xor|for \^|'r?xor'",
        "^ for a power",
        "In Python `^` is not a power; powers use two stars.",
    ),
    (
        r"broadcast|match exactly|same length|same size|same first dimension|inconsistent numbers|"
        r"[Ll]ength of values|lengths? must|size mismatch",
        "shape",
        "Two things that are paired entry by entry differ in size. Print the shape of each.",
    ),
    (
        r"matmul|not aligned|must be square|[Dd]ot product shape",
        "shape",
        "The shapes do not fit a matrix product: the first needs as many columns as the second "
        "has rows.",
    ),
    (
        r"Expected (a )?2|2-dimensional|2D array",
        "shape",
        "scikit-learn takes its predictors as a table with a row for each case, even if there is "
        "one column.",
    ),
    (
        r"truth value of",
        "condition",
        "`if`, `and`, `or` and `not` need one True or False, and here they are given a whole "
        "array.",
    ),
    (
        r"NoneType",
        "result thrown away",
        "Something here is `None`. A function without `return` gives that, as do methods such as "
        "`sort` and `append`, which work in place.",
    ),
    (
        r"UnboundLocalError",
        "undefined name",
        "The variable is read before your function has given it a value.",
    ),
    (
        r"NameError",
        "undefined name",
        "Python does not know that name. Check its spelling, and that it is an argument, set "
        "above, or imported.",
    ),
    (
        r"'(int|float|numpy.float64)' object is not callable",
        "operator",
        "A number is followed by a bracket, which Python reads as a call. Is an operator "
        "missing, or is a function's name in use as a variable?",
    ),
    (
        r"object is not callable",
        "brackets",
        "Round brackets call a function, and this is not one. Items are selected with square "
        "brackets.",
    ),
    (
        r"'(builtin_function_or_)?method'|(for|and|not) 'function'",
        "brackets",
        "A function is used without being called. Are its round brackets missing?",
    ),
    (
        r"KeyError|InvalidIndexError",
        "wrong label",
        "What is looked up here has no such label. Print the labels that it has.",
    ),
    (
        r"out of (bounds|range)|out-of-bounds",
        "index",
        "An index is past the end. With n items, the positions run from 0 to n - 1.",
    ),
    (
        r"too many indices|invalid index to scalar|not subscriptable",
        "index",
        "This has fewer axes than you index. Print its shape.",
    ),
    (
        r"indices must be|valid indices|arrays used as indices|as an integer|integer scalar",
        "index",
        "A whole number is needed here. Print what you give in its place.",
    ),
    (
        r"to unpack|cannot unpack",
        "shape",
        "The number of names on the left differs from the number of values on the right.",
    ),
    (
        r"'list' and|and 'list'|multiply sequence|concatenate list|'list' object has no",
        "shape",
        "This is a plain list, which lacks the arithmetic and methods of a NumPy array.",
    ),
    (
        r"'numpy.ndarray' object has no",
        "wrong function",
        "This is a NumPy array. It lacks the labels and methods of a pandas table or a list.",
    ),
    (r"not iterable", "loop", "A loop or a sum needs a collection, and this is a single value."),
    (
        r"converted to Python scalars|cannot convert the series",
        "shape",
        "This takes a single number and is given an array. NumPy's functions take whole arrays; "
        "those of `math` do not.",
    ),
    (r"NotFittedError", "order", "The model has to be fitted before it is used."),
    (
        r"Singular matrix",
        "shape",
        "The matrix has no inverse. Print it, and its shape.",
    ),
    (r"ZeroDivisionError", "zero divisor", "A divisor is zero. Print it, and trace it back."),
    (
        r"could not convert string|cast to numpy dtype of object",
        "wrong label",
        "Something other than numbers is used where numbers are needed.",
    ),
    (
        r"contains NaN|infs? or (nans|NaNs)|SVD did not converge",
        "missing values",
        "The data holds NaN or infinity at this point, so the cause lies before it.",
    ),
    (
        r"unexpected keyword|positional argument",
        "option",
        "The call does not match the function's parameters. Look them up with `help`.",
    ),
    (
        r"RecursionError",
        "loop",
        "The function calls itself without end. Does it share its name with one that it uses?",
    ),
]


def meaning_of(error: BaseException) -> Advice:
    """What Python's or a library's message means. Of one that is not known, nothing is said."""
    raised = f"{type(error).__name__}: {error}"
    found = (Advice(*meaning) for pattern, *meaning in _MEANINGS if re.search(pattern, raised))
    return next(found, Advice("exception", ""))
