"""The invented places and phrases of the travel demo."""

from collections.abc import Sequence


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split("|")]


FIRST_WORDS = _split(
    "Larkspur|Juniper|Saffron|Heron|Marigold|Copper|Willow|Amber|Thistle|Indigo|Bramble|Osprey|Cinder|Quince|Hazel|"
    "Sorrel|Linden|Foxglove|Pewter|Kestrel|Tamarind|Alder|Cobalt|Mulberry"
)
SECOND_WORDS = _split("Quay|Gate|Hollow|Bridge|Terrace|Lantern|Meadow|Harbour|Crescent|Orchard|Ridge|Wharf")
LAST_WORDS = {
    "hotel": _split("Hotel|Inn|Lodge|House|Rooms"),
    "restaurant": _split("Kitchen|Bistro|Canteen|Grill|Pantry|Cellar"),
    "attraction": _split("Museum|Gardens|Tower|Aquarium|Gallery|Caves"),
}
PRICES = {"hotel": (90, 480), "restaurant": (14, 130), "attraction": (6, 70)}
ORDINALS = _split("first|second|third|fourth|fifth|sixth")

FOCUS = _split(
    "Let's work on day {day} now.|Can we turn to day {day} for a while?|I'd like to spend a moment on day {day}.|"
    "Over to day {day}, please: there are still gaps in it."
)
RETURN = _split("Let's go back to the day we had open before this one.|Can we return to the day we just left?")
FOCUS_REPLY = _split(
    "Of course, day {day} it is.|Good, I have day {day} in front of me.|Happy to. Let's see what day {day} still needs."
)
RETURN_REPLY = _split("Of course, I have it open again.|Certainly, we're back where we left off.")
PROPOSE = {
    "hotel": _split(
        "How about staying at {name}? {reason}|A friend swears by {name} as a place to stay. {reason}|"
        "For the hotel, I keep seeing {name} come up. {reason}|We could stay at {name}. {reason}"
    ),
    "restaurant": _split(
        "What about {name} for {slot}? {reason}|I read about {name} and wondered if it would do for {slot}. {reason}|"
        "For {slot}, {name} caught my eye. {reason}|Someone on the train suggested {name} for {slot}. {reason}"
    ),
    "attraction": _split(
        "I'd love to visit {name}. {reason}|Is {name} worth a visit? {reason}|"
        "For the day's activity I was thinking of {name}. {reason}"
    ),
}
PROPOSE_VAGUELY = _split("Another thought: {name}. {reason}|And then there's {name}. {reason}")
PROPOSE_REPLY = _split(
    "It's a lovely idea.|It has a loyal following.|I've sent a few travellers there.|It would suit the rest of the day."
)
ASK = {
    "price": _split(
        "What would {it} cost us?|How pricey is {it}?|Do you have a price for {it}? I'm watching the budget."
    ),
    "rating": _split(
        "How is {it} rated?|What do the reviews say about {it}? A rating would help.|Does {it} have a good rating?"
    ),
    "access": _split("Is {it} easy to reach without a car?|Would my father manage {it} with his stick?"),
    "crowds": _split("Does {it} get crowded?|Would we need to book {it} well ahead?"),
}
ANSWER = {
    "price": _split("It comes to {price}.|Expect to pay {price} there.|The going price is {price}, taxes included."),
    "rating": _split(
        "It's rated {rating} out of 5.|Reviewers give it a rating of {rating}.|Its rating stands at {rating}."
    ),
    "access": _split(
        "It's {walk} from the tram, on level ground.|There's a ramp at the side, and it's {walk} from the ferry."
    ),
    "crowds": _split("It fills up {time}, so I'd book.|It's quiet except {time}."),
}
COMPARE = _split("How does {it} compare with {other}?|I'm torn between {it} and {other}. What's the difference?")
COMPARE_REPLY = _split(
    "The former is {mood}, while the latter is {mood}.|One wins on its {feature}, the other on its {feature}."
)
DECIDE = _split("I'll go with {it}.|Let's book {it}. {reason}|Right, I've decided on {it}.|I'll take {it}. {reason}")
CHANGE = _split(
    "I've changed my mind: I'll go with {it} instead.|On reflection, let's book {it} instead.|"
    "I keep coming back to {it}. Put that down in place of my earlier pick."
)
DECIDE_REPLY = _split("Done, it's in the plan.|Good choice. I've noted it.|Consider it settled.")
COLOUR = _split(
    "The {feature} is what most people remember, especially {time}.|"
    "It lies {walk} from the {landmark}, along a street of {shops}.|"
    "Regulars call it {mood}, though a few find the {feature} overrated.|"
    "It tends to draw {crowd}, so the mood is {mood} for most of the week.|"
    "If the weather turns, the {landmark} is close enough to wait out a shower.|"
    "The owners restored the {feature} themselves and will gladly tell the story.|"
    "I'd leave a little slack afterwards, since the lanes by the {landmark} are full of {shops}.|"
    "The staff are known for being {manner}, which {crowd} seem to appreciate.|"
    "Go {time} and you may well have the {feature} to yourselves.|"
    "The tram back runs late, and the stop by the {landmark} is {walk} away.|"
    "One small warning: the {feature} can be closed off when {crowd} arrive in numbers.|"
    "It's the kind of place that feels {mood} without trying very hard."
)
SMALL_TALK = _split(
    "We can take the pieces in any order you like.|I'll keep track of what's settled and what's still open.|"
    "Most visitors plan around the {landmark} and let the rest follow.|The town is at its best {time}.|"
    "Nothing here is more than {walk} from the {landmark}.|Tell me what you have in mind, and I'll say what I know."
)
PHRASES: dict[str, Sequence[str]] = {
    "reason": _split(
        "The photos look wonderful, and it seems to be near everything else we want to see.|"
        "We'll be tired by then, so somewhere easygoing would be a relief.|"
        "I like places with a bit of history, as long as they aren't stuffy about it.|"
        "My sister went last spring and still talks about it.|It looks small and calm, which is what we're after.|"
        "I'd rather spend a little more than end up somewhere forgettable."
    ),
    "feature": _split(
        "roof terrace|tiled courtyard|river view|old staircase|glass veranda|walled garden|painted ceiling|"
        "reading corner"
    ),
    "landmark": _split(
        "clock tower|fish market|old customs house|ferry landing|cathedral square|botanical pond|salt warehouse"
    ),
    "shops": _split(
        "bookbinders and bakeries|flower stalls|map shops and cafés|potters' studios|second-hand record shops"
    ),
    "walk": _split("a short stroll|ten minutes on foot|a quarter of an hour|a few minutes' walk|a gentle climb"),
    "time": _split(
        "just after sunrise|on market days|in the late afternoon|at weekends|once the lamps are lit|outside "
        "the school holidays"
    ),
    "mood": _split(
        "calm and unhurried|lively but never loud|old-fashioned in a good way|plain and friendly|quietly elegant"
    ),
    "crowd": _split(
        "young families|walkers and cyclists|retired couples|students from the conservatory|wedding parties"
    ),
    "manner": _split("patient with questions|brisk but kind|generous with advice|relaxed about late uploaded"),
}
