"""The exercises of 12_neighbors_and_splines that name no method."""

from autograder.scheme import Mistake, Value

CHOLESTEROL_GAP = Value(
    id="cholesterol_gap",
    points=2,
    answer=26,
    within=3,
    message="In an additive model, the change along each curve is read alone, and the two add up.",
    mistakes=[
        Mistake("age alone", 34.5, "That is the change with age alone. What else differs?"),
        Mistake("BMI's sign lost", 43, "Does the curve rise or fall between the two BMIs?", 0.5),
        Mistake("men's curves", 8, "These look like the men's curves. Check the legend.", 0.5),
        Mistake("order reversed", -26, "Subtract the first woman's from the second's.", 0.5),
    ],
    otherwise="Read two heights in each panel, on the same sex's curve. Mind the signs.",
    hints=[
        "The two women differ in two predictors. How does an additive model combine them?",
        "In each panel, subtract the first woman's height on the curve from the second's.",
        "Add the change from 25 to 55 in the left panel to the change from 25 to 40 in the right.",
    ],
)
