"""The course's colors and figure style."""

# Okabe and Ito's palette, which stays distinct under the common kinds of color blindness.
COLORS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "gray": "#7F7F7F",
    "black": "#000000",
}


def use_style() -> None:
    """Draw every later figure in the course's style.

    Examples
    --------
    >>> use_style()
    """
    import matplotlib.pyplot as plt  # slow, and a rerun of a notebook's imports may draw nothing

    plt.style.use(
        {
            "axes.prop_cycle": plt.cycler(color=list(COLORS.values())),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "boxplot.flierprops.markersize": 3,
            "boxplot.medianprops.color": "black",
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.facecolor": "white",
            "figure.figsize": (6.8, 3.8),
            "image.cmap": "cividis",
            "legend.frameon": False,
            "lines.markersize": 4.5,
        }
    )
