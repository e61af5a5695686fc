"""Sentences from the patterns in everyday.txt, filled with names from the training data."""

import random
from collections import defaultdict
from pathlib import Path

from kerasner.data.corpus import Sentence
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer

FILLERS = {
    "HELLO": "Hi|Hello|Hey|Dear|Good morning|Hiya|Morning|Greetings|Yo|Welcome",
    "BYE": "Thanks|Best|Regards|Cheers|Best regards|Kind regards|Sincerely|Thank you|Many thanks|Warmly|Love|Thx|Bye",
    "DAY": "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday|Mon|Tue|Wed|Thu|Fri|Jan 5|Sept 30",
    "THING": "report|Q3 budget|PDF|invoice|API docs|slides|PR|README|roadmap|NDA|CSV export|FAQ|Q1 forecast|UI mockups"
    "|KPI dashboard|contract|CV|AI demo|Wi-Fi password|agenda|SQL query|JSON file|HR form|app|URL list",
    "HEADING": "Getting Started|Installation|Quick Start|Usage|Meeting Notes|Action Items|Next Steps|Overview|License"
    "|Release Notes|Contributing|Table of Contents|Budget Review|Weekly Update|Privacy Policy|Settings|Agenda|FAQ"
    "|Known Issues|API Reference|User Guide|Ingredients|Project Kickoff|Invoice Reminder|Attendees|Summary|Changelog"
    "|Work Experience|Education|Terms and Conditions|Read More|Sign In|Quarterly Results|Bug Fixes|Travel Plans",
    "JOB": "CEO|CTO|CFO|Senior Engineer|Product Manager|Head of Sales|Account Executive|Data Scientist|VP of Marketing"
    "|Chief Executive|Managing Director|Software Developer|Office Manager|Research Assistant|Chief Financial Officer",
    "CHAT": "lol|LOL|omg|OMG|Haha|btw|BTW|Ok|OK|Yeah|Yep|Nope|Wow|Ugh|idk|Tbh|brb|Hmm|Nice|Awesome|Lmao|Yay|Oops|Dude",
    "CODE": "npm install|make test|MAX_RETRIES|getUserName|config.yaml|DATABASE_URL|main.py|git push|HttpClient",
    "FOOD": "Salt|Pepper|Parmesan|Olive Oil|Butter|Garlic|Flour|Sugar|Cheddar|Basil|Soy Sauce|Rice|Eggs",
    "EMOJI": "😂|🎉|👍|❤️|🙏|🔥|🚀|😅|✅|☀️|:)|:D",
}
COMPANIES = (
    "Google|Apple|Amazon|Microsoft|Meta|Facebook|Tesla|Netflix|Uber|Airbnb|Spotify|Nvidia|OpenAI|SpaceX|TikTok|Twitter"
    "|Alphabet|Stripe|Salesforce|Huawei|Samsung|Alibaba|Pfizer|Moderna|Shopify|PayPal|LinkedIn|YouTube|GitHub|Oracle"
)
LISTED = {
    "TECH": ("ORG", COMPANIES),
    "AGENCY": ("ORG", "AP|Reuters|AFP|CNN|Bloomberg|Xinhua"),
    "BODY": ("ORG", "WHO|CDC|FDA|IMF|UN|FBI|NHS|ECB|SEC|OECD"),
    "SOFTWARE": ("MISC", "Python|Java|Linux|Windows|Android|Docker|Ubuntu|PostgreSQL|Excel|iOS|Chrome"),
}
_PATHS = ("docs", "about", "news/2023/05", "p?id=4821", "blog/Getting-Started", "")


def everyday_sentences(source, count: int) -> list[Sentence]:
    rng, tokenizer = random.Random(0), Tokenizer()
    names = defaultdict(list)
    for sentence in source:
        for start, end, label in sentence.spans:
            name = sentence.tokens[start:end]
            if all(token.istitle() and token.isalpha() for token in name) and (
                label != "PER" or len(name) == 2
            ):
                names[label].append(name)
    patterns = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()[2:]

    def fill(slot):
        person, host = rng.choice(names["PER"]), "".join(rng.choice(names["ORG"])).lower()
        if slot in names:
            return rng.choice(names[slot]), slot
        if slot == "GIVEN":
            return person[:1], "PER"
        if slot in LISTED:
            label, choices = LISTED[slot]
            return [rng.choice(choices.split("|"))], label
        if slot == "DATELINE":
            return [token.upper() for token in rng.choice(names["LOC"])], "LOC"
        if slot == "BASED":
            # CoNLL-2003 keeps such words whole, and calls them MISC.
            *first, last = rng.choice(names["LOC"])
            return [*first, f"{last}-based"], "MISC"
        if slot == "MAIL":
            return [f"{rng.choice(['.'.join(person).lower(), person[0], 'info'])}@{host}.com"], None
        if slot == "URL":
            return [f"{rng.choice(['https://', 'http://www.', 'www.'])}{host}.org/{rng.choice(_PATHS)}"], None
        return tokenizer(rng.choice(FILLERS[slot].split("|"))).words if slot in FILLERS else [slot], None

    sentences = []
    for number in range(count):
        sentence = Sentence([], [])
        for slot in tokenizer(patterns[number % len(patterns)]).words:
            tokens, label = fill(slot)
            if label:
                sentence.spans.append(Span(len(sentence.tokens), len(sentence.tokens) + len(tokens), label))
            sentence.tokens += tokens
        sentences.append(sentence)
    return sentences
