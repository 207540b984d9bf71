"""The slots of a day's plan, and the phrases that a plan states them with."""

HOTEL, ATTRACTION, UNKNOWN_SLOT = "hotel", "attraction", ""
MEALS = ("breakfast", "lunch", "dinner")
SLOTS = (HOTEL, *MEALS, ATTRACTION)
PLAN_PHRASES = {HOTEL: "Stay at", **{meal: f"{meal.capitalize()} at" for meal in MEALS}, ATTRACTION: "Visit"}
