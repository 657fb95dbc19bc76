"""The English words by which claims are read and compared."""

from functools import lru_cache

from vaultmem.text import english, words
from vaultmem.text.english import PAST_FORMS, table

_FORMS = PAST_FORMS | table("go: goes; foot: feet")


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    return words.stem(_FORMS.get(word, word)) if word.isalpha() else word


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# Grammar

SPEAKER = _words("i we you me us")
ARTICLES = _words("a an the my our your any")
POINTERS = _words("he she it they him them his her their its this that these those there")
PREPOSITIONS = frozenset(english.PREPOSITIONS.split("|")) | _words("every each instead when while")
AUXILIARIES = table("""be: am is are be been being was were; have: has have had; do: do does did;
    will: will; can: can; must: must should""")
PHRASES = table(
    """not now: no longer, no more; must: have to, has to, need to, needs to; quit the: am off the, is off the,
    are off the; near: next to, close to; now: any more, any longer, anymore, these days, nowadays, from now on,
    going forward, as of now, at the moment, after all, right now, turns out, it turns out; quit: gave up, given up,
    dropped out, stepped down, paid off, got rid of, moved out, shut down, called off, moved away, moved off,
    passed away, gave away, is back from, am back from, laid off, returned from; left: broke up with, split up with,
    broken up with; separated: broke up, split up, broken up; instead: instead of, rather than, in place of,
    in favour of, in favor of; formerly: used to; changed: went up, gone up, went down, gone down, pushed back,
    brought forward, went back, gone back, put back; changed to: dropped to, is down to; changed from: went from,
    dropped from; also: as well, in addition, one of; timezone: time zone;
    favourite: favorite; enabled: turned on, switched on; disabled: turned off, switched off;
    quit: cut out; unavailable: sold out; wake: get up, gets up; email: email address, e-mail;
    phone: phone number, mobile number, cell number; since: as of;
    now leads: took over, taken over, takes over; leading: in charge of, responsible for; maybe: want to move,
    wants to move, plan to, plans to, planning to, hope to, hopes to, thinking of, thinking about; daily: every day;
    weekly: every week, once a week; monthly: every month; vscode: vs code, visual studio code; remotely: from home;
    onsite: from the office, on site, on-site; roughly not: no; have not: have no, has no; hate: can not stand;
    now works: got a job, started a job, took a job, started working, accepted a job, got a new job,
    started a new job, took a new job, have a new job, has a new job; works: is employed,
    am employed; lives: is based, am based, are based; now lives: is now based, am now based;
    full-time: full time; part-time: part time; go to: attend, attends; runs on: listens on;
    is: is set to, is located, is scheduled""",
    ",",
) | {", not": "instead"}
# Words that colour a claim without being part of its value.
MARKS = table("""not: not never; now: now currently; new: new current again back actually;
    also: also too another other both additionally; formerly: formerly previously originally former previous;
    hedge: might may could would if unless whether thinks think considering wish said
    says claims sometimes occasionally some; roughly: around roughly approximately nearly almost often usually mostly;
    emphasis: just really very please recently finally already officially completely up yet fully only always still""")
MARKS |= dict.fromkeys(english.HEDGES.split("|"), "hedge")
NUMBERS = {word: str(n) for n, word in enumerate(english.NUMBERS, 1)} | {"once": "1", "twice": "2"}

# Verbs

CHANGE_VERBS = _stems("""move relocate switch change migrate reschedule postpone push delay shift raise increase rise
    lower reduce decrease cut bump upgrade downgrade update extend shorten transfer rename rebrand promote reassign
    rewrite rebuild port convert replace swap trade become turn grow fall shrink double revert set refinance slip
    scale jump climb dye repaint renegotiate""")
END_VERBS = _stems("""stop quit leave sell cancel drop retire graduate finish abandon remove resign ditch lose end die
    deprecate discontinue delete uninstall recover decommission scrap outgrow expire disband repay close fire
    unsubscribe unfollow withdraw shelve suspend revoke terminate divorce lift disconnect dissolve""")
# These may end a state without naming it.
TURN_VERBS = _stems("""find heal resume pass fail launch arrive return break fix repair solve win hire reopen restart
    give donate lend replace clear settle pay complete graduate marry buy adopt""")
# One subject has any number of these at once.
MANY_VERBS = _stems("""like speak know own have support visit need enjoy collect include contain depend accept allow
    offer sell love follow help owe cover handle provide import call talk make buy see interest travel manage
    subscribe""")
# One subject may have several of these, but a new one "now" tends to end the last.
HABIT_VERBS = _stems("""play read eat drink learn study watch teach volunteer cook write practise practice wear
    take work train grow listen""")
# One thing has one of these at a time.
HOLDER_VERBS = _stems("lead own manage chair head maintain run coach direct handle organise organize captain")
# One subject has one of these at a time.
SOLE_VERBS = _stems("""drive report assign marry date engage host store bank commute weigh cost earn default park
    deploy sit stay point target license meet hold insure rent""")
USE_VERBS = _stems("use run host store build write prefer deploy keep track base power serve go send")
CHOICE_VERBS = _stems("use run require target prefer pin support")  # "node 18" after these is a version
VERBS = CHANGE_VERBS | END_VERBS | MANY_VERBS | HABIT_VERBS | HOLDER_VERBS | SOLE_VERBS | USE_VERBS
VERBS |= _stems("""live reside join start begin hate dislike get pay wake sleep smoke open require expect return happen
    occur ship release ride walk swim charge retry log expose connect belong fly arrive spend share avoid last fit
    want reply respond feed come cycle""")
VERBS -= _stems("date port interest")  # nouns far more often
SYNONYMS = table("like: love enjoy hate dislik; have: own buy adopt get; prefer: want; be: becom set")
# A verb and its preposition, or the noun of "my ... is", that name an attribute with one value.
FRAMES = table(
    """school: studi at, enrol at, enrol in; home: live in, live at, live on, resid in, settl in, move to, move into,
    reloc to, address; employer: work at, work for, join, start at, hire by, employ; job: work as, promot to, start as,
    hire as, job, role; name: call, name, go by, renam, renam to, rebrand as, rebrand to""",
    ",",
)

# Nouns

# "My X is ..." surely has one answer.
SOLE_NOUNS = _stems("""name surname address email phone password passcode pin code deadline rent salary wage budget
    price cost fee rate limit quota timeout ttl threshold port version birthday age weight height size length manager
    boss supervisor landlord dentist gp therapist accountant employer ceo cto cfo owner president captain wife husband
    spouse favourite default url username number date balance dose capacity interval""")
# "My X is ..." probably has.
LIKELY_SOLE_NOUNS = SOLE_NOUNS | _stems("""timezone doctor lead chair maintainer partner girlfriend boyfriend bank title
    status preferred primary main domain goal target editor shell laptop car location venue provider contact branch
    period level priority major plan theme focus format method policy strategy medication gym school university team
    club supplier vendor insurer carrier network framework language database engine library tool system platform model
    font colour style convention stack license region host server environment backend topic subject project
    job role position rank grade tier type mode routine schedule diet mood destination hotel restaurant room channel""")
# In "room 12" the number tells where or how much, whereas in "order 17" it tells which.
SCALE_NOUNS = SOLE_NOUNS | _stems("room floor gate desk level grade year tier stage phase page chapter season platform")
ITEM_NOUNS = _stems("order invoice receipt ticket issue bug request task case account note memory fact item record")
# "My X" may be another one each time.
MANY_NOUNS = _stems("""friend colleague coworker neighbour neighbor cousin sister brother son daughter child kid aunt
    uncle niece nephew client customer student hobby interest skill allergy pet cat dog teammate flatmate roommate""")
# "The launch date" is no other subject than "the launch".
WHEN_NOUNS = _stems("date time deadline day location venue status")
# Nor is "the gym membership" another matter than the gym.
ASPECT_NOUNS = WHEN_NOUNS | _stems("""minimum maximum count number amount
    membership subscription account plan contract lease support dose dosage retention
    provider lesson class course habit limit size length period frequency schedule version setting service hour""")
DWELLINGS = _stems("house home flat apartment studio cottage farm city town village countryside suburb coast place")

# Values of one kind are rivals. States exclude each other, except that `a=b` are one state.
_STATES = """switch: enabled=active=activated disabled=inactive=deactivated;
    progress: open=reopened=unresolved=ongoing=progress pending=submitted=review=negotiation
    draft blocked paused=hold alpha beta
    closed=resolved=done=merged=filled=completed=complete=finished approved=accepted=signed available
    rejected=declined=denied published=released=launched=shipped unavailable deprecated experimental archived;
    repair: broken=failing=down=leaking=flaky=offline fixed=repaired=passing=working=online=stable;
    marriage: single married engaged divorced separated widowed; access: public private; duty: optional
    required=mandatory; length: short=brief=concise=terse long=detailed=verbose=thorough; shade: dark light;
    tone: formal casual=informal; place: remotely=remote onsite hybrid; hours: full-time part-time; indent: tabs spaces;
    diet: vegetarian vegan pescatarian omnivore; units: metric imperial; scale: celsius fahrenheit; seat: window aisle;
    bill: paid unpaid=overdue; lock: locked unlocked; permit: allowed=permitted forbidden=banned=prohibited;
    validity: valid expired; mode: manual=manually automatic=automatically=automated; level: low medium high;
    skill: beginner=novice intermediate advanced=expert=fluent; seniority: junior senior principal"""
STATES = {word: (kind, same.split("=")[0]) for same, kind in table(_STATES).items() for word in same.split("=")}
STATE_KINDS = frozenset(kind for kind, _ in STATES.values())
KINDS = table(f"""day: {" ".join(english.WEEKDAYS)} weekday weekend;
    month: {" ".join(english.MONTHS).replace("may", "")} jan feb apr jun jul aug sep sept oct nov dec;
    daytime: morning afternoon evening night noon midnight;
    span: ms sec seconds minute min hour day week month year; clock: am pm o'clock times next;
    frequency: hourly daily nightly weekly fortnightly biweekly monthly quarterly yearly annually;
    rank: first second third fourth fifth sixth seventh eighth ninth tenth ground top;
    colour: red orange yellow green blue purple pink brown black white grey gray teal silver blonde navy;
    transport: bus train bike bicycle car tram metro subway foot ferry scooter; drink: coffee tea decaf matcha;
    job: teacher nurse doctor engineer developer designer analyst manager lawyer accountant student chef scientist
    architect consultant director intern researcher professor writer journalist freelancer programmer pharmacist
    electrician plumber paramedic unemployed waiter barista librarian mechanic;
    tongue: english french german spanish italian dutch portuguese polish irish swedish greek russian chinese japanese
    korean indian american british canadian australian brazilian mexican turkish arabic hindi danish norwegian finnish;
    editor: vim neovim emacs vscode helix sublime intellij pycharm zed cursor; shell: bash zsh;
    database: mysql postgres postgresql sqlite mongodb mariadb dynamodb oracle cassandra;
    system: windows macos linux ubuntu debian fedora arch nixos; phone: iphone android pixel galaxy;
    computer: macbook thinkpad mac dell chromebook; browser: chrome firefox safari brave; cloud: aws gcp azure heroku;
    installer: npm yarn pnpm bun pip poetry uv conda pipenv; ci: jenkins circleci travis buildkite;
    code: python ruby java rust javascript typescript kotlin php scala elixir golang swift;
    frontend: react vue angular svelte; tests: pytest unittest jest mocha vitest; chat: slack discord zulip""")
# Qualities add up ("small", "bright"), where nouns after "is" compete.
QUALITIES = _words("""good bad great fine nice big small large huge tiny old young fast slow quick cheap hard soft hot
    cold warm cool bright loud quiet clean safe secure simple complex clear free full strict kind smart sick ill late
    tall wide narrow deep strong weak rich poor fun tough rough smooth sharp fresh sweet sour bitter modern rare common
    odd weird wrong right true false dead deaf blind calm rude brave fair flat neat solid robust due out here""")
QUALITY_ENDINGS = ("ful", "ous", "ive", "ble", "less", "ant", "ent", "al", "ic", "y", "ed", "ing", "ish", "est", "ile")
PEOPLES = ("an", "ese", "ish", "ic", "ist", "slim", "indu", "thai", "czech", "swiss", "welsh", "eli", "ani")  # endings
TIME_KINDS = _words("day month daytime span clock frequency rank number")
PRODUCT_KINDS = _words(
    "editor shell database system phone computer browser cloud installer ci code frontend tests chat"
)

# Places. A home is replaced unasked only where neither place can lie within the other.
REGIONS = _words("""africa america asia europe scandinavia argentina australia austria belgium brazil britain canada
    chile china colombia croatia czechia denmark egypt england estonia finland france germany ghana greece holland
    hungary iceland india indonesia ireland israel italy japan kenya korea mexico morocco netherlands new-zealand
    nigeria norway pakistan peru philippines poland portugal romania russia scotland spain sweden switzerland taiwan
    thailand turkey uk ukraine usa vietnam wales alberta arizona bavaria california catalonia colorado cornwall
    florida illinois massachusetts michigan ohio ontario oregon quebec texas tuscany vermont virginia yorkshire""")
CITIES = _words("""aarhus aberdeen accra adelaide amsterdam ankara antwerp athens atlanta auckland austin baltimore
    bangalore bangkok barcelona basel beijing belfast belgrade bergen berlin bern bilbao birmingham bogota bologna bonn
    bordeaux boston braga bratislava bremen brighton brisbane bristol brno bruges brussels bucharest budapest
    buenos-aires cairo calgary cambridge cape-town cardiff chennai chicago coimbra cologne copenhagen cork dallas delft
    delhi denver detroit dresden dubai dublin dundee edinburgh eindhoven florence frankfurt galway gdansk geneva ghent
    glasgow gothenburg graz groningen halifax hamburg hanoi helsinki hong-kong houston hyderabad istanbul jakarta
    johannesburg karachi kigali krakow kyiv kyoto lagos leeds leiden leipzig lille lima linz lisbon liverpool ljubljana
    london los-angeles lyon madrid malaga malmo manchester manila marseille melbourne miami milan minneapolis montreal
    moscow mumbai munich nairobi nantes naples nashville new-york newcastle nottingham osaka oslo ottawa oxford paris
    perth philadelphia phoenix pittsburgh portland porto prague pune reykjavik riga rome rotterdam salzburg san-diego
    san-francisco santiago sao-paulo seattle seoul seville shanghai sheffield singapore sofia stockholm stuttgart sydney
    taipei tallinn tampere tartu tel-aviv tokyo toronto toulouse trondheim turin turku utrecht valencia vancouver venice
    vienna vilnius warsaw wellington york zagreb zurich""")
PHRASES |= {place.replace("-", " "): place for place in CITIES | REGIONS if "-" in place}
PHRASE_STARTS = frozenset(phrase.split()[0] for phrase in PHRASES)
