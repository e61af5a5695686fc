"""What the slots of the everyday patterns are filled with. The lists are model-written."""

import random
import re
from datetime import datetime, timedelta

from names import Names

TITLES = (
    "Mr Mr Mrs Ms Ms Mx Miss Dr Dr Prof Sir Dame Rev Revd Fr Sr Br Sgt Cpl Pte Pvt Lt Capt Cpt Maj Col Gen Brig Adm "
    "Cdr Insp Supt Det Const PC DC DS DI Cllr Ald Sen Rep Gov Hon Amb Atty Adv Eng Engr Mme Mlle Msgr Rabbi Imam "
    "Pastor Nurse Coach Judge Officer Aunt Uncle"
).split()
LETTERS = "MD PhD RN NP PA MP MEP QC KC OBE MBE CBE CPA CFA MBA MSc BSc DDS DVM FRCS GP LPN MSW PE JP Esq MPH".split()
"""Letters that follow a name."""
FOOTNOTES = "1 1 2 2 3 4 5 6 7 9 11 17 23 38 104 1,2 2,4 3,5,6 ¹ ² ³ * † [1] [7] [24]".split()
_SIGNS = "$ $ £ € ¥ ₹ ₦ ₱ ₩ ₺ ₽ US$ A$ AU$ C$ CA$ NZ$ HK$ S$ R$ MX$ NT$ Rs Rs. Rp RM R N Ksh KSh Sh Tk Dh kr".split()
_CODES = "USD EUR GBP JPY INR CHF CAD AUD NZD CNY RMB SEK NOK DKK PLN CZK ZAR NGN KES AED SAR SGD HKD BRL MXN".split()
_NUMERIC_DATES = [
    *"%Y-%m-%d %d/%m/%Y %m/%d/%y %m/%d/%Y %d.%m.%Y %d.%m.%y".split(),
    *"%d-%m-%Y %m-%d-%y %Y/%m/%d %Y.%m.%d %d-%b-%Y %d%b%Y".split(),
]
_WRITTEN_DATES = ("%d %B %Y", "%b %d, %Y", "%a, %d %b %Y", "%B %d")
_BARE_DATES = (
    "%d %m %Y",
    "%m %d %Y",
    "%d %m %y",
    "%Y %m %d",
    "%d%m%Y",
    "%Y%m%d",
    "%m%d%Y",
    "%d%m%y",
    "%d / %m / %Y",
)
"""These are dates only after a word that says so."""
_PATHS = ("docs", "about", "news/2023/05", "p?id=4821", "blog/Getting-Started", "")
FILLERS = {
    "HELLO": "Hi|Hello|Hey|Dear|Good morning|Hiya|Morning|Greetings|Yo|Welcome",
    "BYE": "Thanks|Best|Regards|Cheers|Best regards|Kind regards|Sincerely|Thank you|Many thanks|Warmly|Love|Thx|Bye",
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
    "WHO": "Name|NAME|Patient|PATIENT|Customer|Author|Contact|Owner|Signed|Employee|Manager|Attn|Guest|CLIENT|Doctor",
    "WHERE": "City|CITY|Country|Location|Address|Town|LOCATION|Place of birth|Office|Destination|State",
    "WHEN": "Date|DATE|DOB|Date of birth|Due|Sent|Start date|Updated|Expires",
    "FIRM": "Company|Employer|COMPANY|Supplier|Vendor|Organisation|Insurer",
    "AMOUNT": "Total|Amount|Price|Subtotal|Balance due|Salary|TOTAL|Fee",
    "LEVEL": "INFO|WARN|ERROR|DEBUG|WARNING|FATAL|TRACE",
    "LOGGED": "Connection refused|Starting worker|Request timed out|NullPointerException|Cache miss"
    "|Retrying|Job finished"
    "|Permission denied|ValueError|Listening|Shutting down|Invalid token|User logged in|Disk full",
    "ROLE": "Company|Client|Contractor|Employee|Employer|Tenant|Landlord|Supplier|Buyer|Seller|Licensee|Licensor|Party"
    "|Provider|Consultant|Customer|Receiving Party|Borrower|Lender",
    "TERM": "Agreement|Services|Confidential Information|Effective Date|Premises|Lease|Software|Goods|Contract|Fees"
    "|Deliverables|Intellectual Property|Statement of Work",
    "DEGREE": "BSc Computer Science|MBA|PhD in Physics|B.A. in History|MSc Economics"
    "|Bachelor of Arts|Master of Science",
    "SKILL": "Machine Learning|Project Management|Sales|Data Analysis|Marketing|Agile|Leadership|Accounting|DevOps|QA",
    "ILLNESS": "COVID-19|Covid-19|Covid|Ebola|HIV|Omicron|Zika|cholera|Mpox|coronavirus",
    "NUMBER": "1|2|3|4|5|6|7|10|12|42",
    "SHORT": "EOD|COB|ASAP|FYI|TBC|ETA|EOW",
    "PRAISE": "Delicious|Amazing|Great|Terrible|Excellent|Awful|Perfect|Friendly|Slow|Fantastic|Disappointing",
    "EMOJI": "😂|🎉|👍|❤️|🙏|🔥|🚀|😅|✅|☀️|:)|:D|:-)|;)|:(|xx",
    "TITLE": "|".join(TITLES),
    "LETTERS": "|".join(LETTERS),
    "FOOTNOTE": "|".join(FOOTNOTES),
    "BORN": "DOB|DOB:|D.O.B.|D.O.B:|DoB|dob|d.o.b.|Born|Born:|born|Date of birth|Date of Birth:|Birth date:"
    "|b.|Birthday",
    "PAID": "paid|charged|owe|spent|quoted|refunded|raised|borrowed|saved|offered|lost|transferred|earn",
    "GREETING": "Night|Goodnight|Morning|Cheers|Bravo|Congratulations|Welcome back|Good luck|Miss you|Love you"
    "|Get well",
    "AND": "&|&|&|and|+",
    "OCCASION": "Wedding|Anniversary|Engagement Party|Holiday Photos|Housewarming|Catch-up|Weekly Sync|Big Day|Trip",
    "COMPONENT": "cluster|server|service|client|plugin|config|pipeline|instance|backend|job|driver|project|image|build"
    "|app|API|database|worker|site",
    "RELATES": "connects to|depends on|runs on|writes to|reads from|replaces|sits behind|works with|is faster than"
    "|calls|queries|speaks to|listens to|logs to|pulls from|sends events to|cannot reach|waits for|needs|uses",
    "ADOPT": "Install|Try|We run|I prefer|They chose|Restart|Upgrade|We deploy with|Learn|Configure|We use|Just use",
    "WAY": "route|railway|flight|train|road|ferry|service|corridor|pipeline|link|motorway|leg",
}
COMPANIES = (
    "Google|Apple|Amazon|Microsoft|Meta|Facebook|Tesla|Netflix|Uber|Airbnb|Spotify|Nvidia|OpenAI|SpaceX|TikTok|Twitter"
    "|Alphabet|Stripe|Salesforce|Huawei|Samsung|Alibaba|Pfizer|Moderna|Shopify|PayPal|LinkedIn|YouTube|GitHub|Oracle"
)
SOFTWARE = (
    "Python|Java|Linux|Windows|Android|Docker|Ubuntu|PostgreSQL|Excel|iOS|Chrome|Kubernetes|Rust|Spark|React|JavaScript"
    "|Terraform|MySQL|Redis|MongoDB|Nginx|Ansible|Grafana|Prometheus|Elasticsearch|Kibana|Hadoop|Airflow|Flask|Rails"
    "|Laravel|Angular|Vue|Svelte|Node.js|TypeScript|Kotlin|Swift|Scala|Perl|Haskell|Erlang|Elixir|Clojure|PHP|Git|Jira"
    "|Confluence|Maven|Gradle|Webpack|Babel|Jest|Selenium|Cypress|Pandas|NumPy|PyTorch|TensorFlow|Keras|Jupyter|Celery"
    "|RabbitMQ|Postgres|SQLite|MariaDB|Memcached|Tomcat|Debian|Fedora|Firefox|Safari|Outlook|Photoshop|Figma|Tableau"
    "|WordPress|Drupal|Vim|Emacs|Helm|Istio|Vault|Consul|Puppet|Vagrant|Splunk|Sentry|Solr|Flink|Spring Boot"
    "|Bash|Keycloak"
)
NAMESAKES = (
    "Ruby|Julia|Ada|Pascal|Jenkins|Travis|Hugo|Jekyll|Gatsby|Cassandra|Kafka|Django|Jasmine|Alexa|Siri|Hudson|Loki|Maya"
    "|Jaeger|Presto|Apollo|Athena|Aurora|Luigi|Sinatra|Phoenix|Lua|Mocha|Vite|Ember|Claude|Watson"
)
"""Software whose name people have too. Patterns use these in both senses."""
ENTITIES = {
    "TECH": ("ORG", COMPANIES),
    "AGENCY": ("ORG", "AP|Reuters|AFP|CNN|Bloomberg|Xinhua|Al Jazeera|BBC|Getty Images|EFE"),
    "BODY": ("ORG", "WHO|CDC|FDA|IMF|UN|FBI|NHS|ECB|SEC|OECD"),
    "SOFTWARE": ("PRODUCT", f"{SOFTWARE}|{NAMESAKES}|{NAMESAKES}"),
    "NAMESAKE": ("PER", NAMESAKES),
    "PARTNERS": (
        "ORG",
        "Johnson & Johnson|Procter & Gamble|Marks & Spencer|Ernst & Young|Barnes & Noble|Ben & Jerry's|Dolce & Gabbana"
        "|Black & Decker|Simon & Schuster|Smith & Nephew|Allen & Overy|Tate & Lyle|Abercrombie & Fitch|Bain & Company",
    ),
    "DEVICE": (
        "PRODUCT",
        "iPhone|iPad|MacBook|Galaxy S21|Kindle|PlayStation 5|Xbox|Pixel 7|ThinkPad|ChatGPT",
    ),
    "AIRPORT": ("FAC", "Heathrow|Gatwick|JFK|LAX|Schiphol|O'Hare|Changi|Dubai International Airport"),
    "CLUB": (
        "ORG",
        "Arsenal|Chelsea|West Ham|Aston Villa|Real Madrid|Bayern Munich|Juventus|Ajax|Manchester City|Boca Juniors"
        "|Al Ahly|Newcastle United|Flamengo|Celtic|Inter Milan|Tottenham",
    ),
    "LANGUAGE": ("LANGUAGE", "English|French|Spanish|German|Mandarin|Arabic|Hindi|Portuguese|Swahili|Dutch"),
    "DAY": (
        "DATE",
        "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday|Mon|Tue|Wed|Thu|Fri|Jan 5|Sept 30",
    ),
}


def fill(slot: str, names: Names, rng: random.Random) -> tuple[str, str | None]:
    """Draw a slot's text.

    Args:
        slot: The slot's name, in capitals.
        names: The names to draw from.
        rng: The source of all choices.

    Returns:
        The text, and its entity type or None.
    """

    def one(choices: str) -> str:
        return rng.choice(choices.split("|"))

    if slot in FILLERS:
        return one(FILLERS[slot]), None
    if slot in ENTITIES:
        return one(ENTITIES[slot][1]), ENTITIES[slot][0]
    if slot in names.usual:
        return rng.choice(names.usual[slot]), slot
    given, *_, family = rng.choice(names.usual["PER"]).split()
    place, number = rng.choice(names.usual["LOC"]), rng.randrange(10**9, 10**10)
    host, digits = re.sub(r"[^a-z]", "", rng.choice(names.usual["ORG"]).lower()) or "mail", str(number)
    moment, trade = (
        _moment(rng),
        one("Holdings|Logistics|Labs|Consulting|Systems|Group|Foods|Partners|& Sons"),
    )
    stamp = moment.strftime(rng.choice([*_NUMERIC_DATES, *_WRITTEN_DATES]))
    return {
        "GIVEN": (given, "PER"),
        "FAMILY": (family, "PER"),
        "WORD": (rng.choice(names.words), None),
        "CAPITALISED": (rng.choice(names.words).title(), None),
        "DATELINE": (place.upper(), "LOC"),
        "COMPANY": (f"{family} {trade}{one('| Ltd| Ltd.| Inc.|, Inc.| LLC|, LLC| GmbH| plc')}", "ORG"),
        "SCHOOL": (one(f"University of {place}|{place} University|{place} College"), "ORG"),
        "STREET": (f"{number % 300} {family} {one('Street|Road|Avenue|Lane|St.|Drive')}", "FAC"),
        "VENUE": (f"{given}'s {one('Diner|Bistro|Pizzeria|Café|Bar|Kitchen|Grill')}", "ORG"),
        "POSTCODE": (one(f"{digits[:5]}|N{digits[0]} {digits[1]}AB"), None),
        "STAMP": (rng.choice([stamp, stamp, re.sub(r"\b0(?=\d\W)", "", stamp)]), "DATE"),
        "BIRTHDAY": (moment.strftime(rng.choice([*_NUMERIC_DATES, *_BARE_DATES, *_BARE_DATES])), "DATE"),
        "YEAR": (str(moment.year), "DATE"),
        "YEARS": (f"{moment.year}{one('-|–| – ')}{one(f'{moment.year + 3}|present')}", "DATE"),
        "CLOCK": (moment.strftime(one("%H:%M|%H:%M:%S|%I:%M %p|%I%p")).lstrip("0") or "1pm", "TIME"),
        "PRICE": (price(rng), "MONEY"),
        "PHONE": (
            one(f"+44 20 {digits[:4]} {digits[4:8]}|({digits[:3]}) {digits[3:6]}-{digits[6:]}|0{digits}"),
            None,
        ),
        "ID": (one(f"{digits[:5]}|INV-{digits[:4]}|{digits[:8]}|AB{digits[:3]}|{number:x}"), None),
        "HOST": (one(f"10.{number % 200}.0.{number % 97}|{host}-01|localhost:8080"), None),
        "MAIL": (f"{one(f'{given}.{family}|{given}|info').lower()}@{host}.com", None),
        "URL": (f"{one('https://|http://www.|www.')}{host}.org/{rng.choice(_PATHS)}", None),
    }[slot]


def price(rng: random.Random) -> str:
    """Draw an amount of money in one of the world's currencies and ways of writing numbers."""
    number = int(10 ** rng.uniform(0.5, 3.5)) * rng.choice([1, 1, 10, 1000])
    small, grouped = number % 900 + 1, f"{number:,}"
    amount = rng.choice(
        [
            *(
                str(number),
                grouped,
                grouped,
                f"{grouped}.{rng.randrange(100):02}",
                grouped.replace(",", ".") + ",00",
            ),
            f"{small % 90 + 1},{rng.randrange(100):02},000",
            f"{small}{rng.choice(['k', 'm', 'bn', 'B', ' million', '.5 billion', ' crore', ' lakh'])}",
        ]
    )
    sign, code = rng.choice(_SIGNS), rng.choice(_CODES)
    after = rng.choice([code, code, "€", "kr", "zł", "euros", "rupees"])
    return rng.choice(
        [f"{sign}{amount}", f"{sign}{amount}", f"{sign} {amount}", f"{code} {amount}", f"{amount} {after}"]
    )


def numeric_date(rng: random.Random) -> str:
    """Draw a date that is written with digits and separators."""
    return _moment(rng).strftime(rng.choice(_NUMERIC_DATES))


def _moment(rng: random.Random) -> datetime:
    return datetime(1940, 1, 1) + timedelta(minutes=rng.randrange(47_000_000))
