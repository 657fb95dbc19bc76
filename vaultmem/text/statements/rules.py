"""The sorts of remark that are worth keeping, each as a pattern, and the chatter that is not."""

import re
from typing import NamedTuple

from vaultmem.text.english import PAST_VERB
from vaultmem.text.statements.remarks import TIME, details


class Rule(NamedTuple):
    why: str
    kind: str
    worth: float
    pattern: str
    durable: bool = False
    needs_detail: bool = False  # too slight to keep without a time, a number, a name or a tie to the user's life


_ADVERBS = r"(?: (?:\w+ly|also|just|already|still|always|never|often|now|even|all|both|kind of|do(?! not)))*"
_I = rf"(?:I|we)(?:'m|'re|'ve|'d| am| are| have| had| was| were)?{_ADVERBS}(?: been)?{_ADVERBS} "
_PAST = rf"(?:{PAST_VERB}|read|set|put|quit|hit|cut|done|didn't)\b"
_THE_PROJECT = r"(?:this|the|our) (?:repo|repository|project|codebase|monorepo|app|service|package|team)\b"
_STANDING = r"from now on|going forward|in (?:the )?future"
_KIN = (
    r"(?:wife|husband|partner|(?:girl|boy)?friend|fianc\w+|sons?|daughters?|kids?|child(?:ren)?|mom|mum|mother|dad"
    r"|father|parents|sisters?|brothers?|grand\w+|aunt|uncle|cousin|niece|nephew|dog|cat|boss|manager)\b"
)
_ME = r"(?:I|we|my|our)\b"

_INSTRUCTION = (
    rf"(?:(?:in {_THE_PROJECT}|when(?:ever)? [^,]+),? )?(?:please |you (?:should|must) |I want you to )?"
    r"(?:(?:always|never|don't ever) (?!mind|heard|been|thought|knew|\w+(?:ed|ing)\b|a\b|the\b|good|nice|had)\w+ \S"
    r"|call me (?!at|when|back|later|crazy)\w)"
    rf"|(?:{_STANDING}),? (?!I\b|my |you are|you're|act )\w|(?:whenever|every time) (?:you|I (?:ask|say))\b.*, "
    rf"|in {_THE_PROJECT},? (?:use|don't)"
    rf"|(?:please )?(?:use|don't|do not|keep|avoid|prefer|write|answer|reply) .*(?:{_STANDING}"
    rf"|in {_THE_PROJECT}|in (?:our|any|all) )"
    r"|we (?:always|never|must always|must never) (?!\w+ed\b|had|got)|I prefer (?:that |it when )?you\b"
    r"|(?:don't|do not) .*, ever$|(?:please )?(?:keep|make) (?:all )?your (?:answers|replies|responses) "
    rf"|I (?:don't )?want .* in {_THE_PROJECT}"
)
# Talk about the conversation, reactions to the assistant, and the state of the last five minutes.
_CHATTER = (
    rf"{_I}(?:wonder|curious|not (?:\w+ )?(?:sure|familiar)|hope|appreciate|agree\b|disagree|glad|sorry|confused|see\b"
    r"|mean\b|guess|understand|hear|believe|bet\b|think\b|thought|know|ask|apologi|feel (?:like|that)|read that"
    r"|(?:don't|do not|didn't|can't|couldn't|never) (?:\w+ly )?(?:know|knew|think|see|understand|get it|believe|wait"
    r"|agree|reali[sz]e|remember|care|mean)|(?:have |had )?(?:no idea|(?:\w+ ){1,3}questions?\b)|meant\b|attached"
    r"|(?:want|wanted|like|love|need) to (?:know|ask|hear|understand|confirm|make sure)"
    r"|(?:like|love)d? (?:how|what|all|some of|the (?:\w+ )?(?:ideas?|sound|suggestions?|tips?|way|options?)))"
    r"|my (?:\w+ )?(?:question|point|bad|apologies|guess|mistake)"
    rf"|{_I}(?:changed my mind|done (?:for|with th)|(?:don't |do not )?(?:like|love|hate|need|want"
    rf"|prefer) (?:this|that)\b"
    r"|(?:ran|tried|pasted|copied|typed) (?:the|this|that) (?:command|code|script|snippet|query|line|fix))"
    r"|.*(?:\byour?\b|(?:error|exception|traceback|is failing|are failing|is broken|n't work(?:ing)?$)\b)"
)
_DECISION = (
    rf"{_I}(?:decided|chose|chosen|settled on|(?<=we )went with|agreed (?:on|to|that)|switch(?:ed|ing) (?:from|to)"
    r"|going with)\b|(?:let's|we'll|I'll|we will) (?:go with|stick with|switch to|standardi[sz]e on) "
    r"(?!the (?-i:[^A-Z])|an? |option)|(?:let's|we'll|we will) use .* (?:for|instead of|as) "
    r"|use \D\S*(?:, not| instead of| rather than) \S+$"
)
_WISH = (
    rf"{_I}(?:looking|trying|thinking|considering|interested|excited|leaning|having|feeling|struggling|eyeing|hoping"
    r"|meaning|want|wanted|need|(?:like|love) the|should|might|may|could|would(?! prefer| rather)|can(?!'t stand))\b"
    r"|(?:I|we)(?:'ll|'d(?! prefer| rather)| will)\b"
)
_PREFERENCE = (
    rf"{_I}(?:(?:would )?(?:prefer|rather)|love|like|enjoy|hate|dislike|can't stand"
    rf"|(?:don't|do not){_ADVERBS} (?:like|enjoy|eat|drink)|an? (?:\w+ )?fan of)\b|my (?:\w+ )?favou?rite"
)
_PLAN = rf"{_I}(?:plan|planning|going|about to|due to|flying|moving|travell?ing|heading|meeting|leaving|starting)\b"
_OCCASION = (
    r"the (?:\w+ )?(?:deadline|wedding|party|exam|interview|meeting|appointment|trip|flight|race|launch|move) "
    r"(?:is|starts) (?:due |set for )?(?:on|in|at|this|next|tomorrow)\b"
)
_LASTING = (
    rf"(?:I'm|I am)(?: not| no longer)?{_ADVERBS} (?:an? (?!bit|little|lot)|(?-i:[A-Z])|(?:allergic|vegan"
    r"|vegetarian|diabetic|married|single|divorced|retired|from|based|located|\w+-handed"
    r"|colou?r-?blind|\w+[ -]intolerant)\b)"
    rf"|(?:I|we){_ADVERBS} (?:live|work (?:at|as|for|in|from)|speak|grew up|was born|own|teach|studied|graduated)\b"
    rf"|my (?:{_KIN}(?:'s)? )?(?:name|birthday|anniversary|pronouns|time ?zone|address|job|blood type) (?:is|are) "
    rf"|my {_KIN}(?: \w+)? (?:lives|works|is (?:called|named|allergic|an? ))|I have (?:\w+ ){{1,2}}{_KIN}"
)
_PROJECT_FACT = (
    rf"we{_ADVERBS} (?:don't |do not |no longer )?(?:use|deploy|target|support|release|follow)\b"
    rf"|in {_THE_PROJECT},? we "
    rf"|(?:{_THE_PROJECT}|our (?:\w+ ){{0,2}}(?:API|CI|backend|frontend|database|server|stack)) "
    r"(?:uses|runs on|owns|maintains|requires|targets|supports|depends on|is (?:written|built|deployed|hosted|on))\b"
)
_LIFE_EVENT = rf"{_I}(?:(?:got )?(?:promoted|engaged|fired|laid off)(?! (?:in|with|up|the)\b)|got married|diagnosed)\b"
_EVENT = rf"(?!I'm|I am|we're|we are)(?:{_I}|(?:my|our) (?:\S+ ){{1,4}}?(?:and I )?){_PAST}"
_FACT = (
    r"(?:my|our) (?:\S+ ){1,4}(?:is|are|has|have|uses|runs|takes|costs|loves|likes|hates|prefers) "
    rf"|(?:I|we){_ADVERBS} (?:no longer |don't )?(?:have (?!to)|(?:use|drive|ride|play|take|work|live|run|go)\b)"
    r"|(?:I|we) (?:usually|always|never|often|typically|normally) |I(?:'m| am) (?:\d|pregnant)"
)
_ABOUT_ANOTHER = (
    r"(?!(?:It|This|That|There|Who|What|Which|Nothing|Everything|\w+one|\w+body)\b)(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
    r" (?:lives in|works at|prefers|is allergic|was born|got (?:married|engaged)|is getting married)\b"
)
_MENTION = (
    rf"{_ME}|(?=.*\b(?:my|our|me|I)\b)"
    r"(?:the|an?|one|there|\w+(?:'s| and I| is| was| has| had|ing|, my| took| takes)) "
)

# The first rule that matches decides.
_RULES = (
    Rule("A standing instruction", "procedural", 0.8, _INSTRUCTION, durable=True),
    Rule("A decision", "semantic", 0.7, _DECISION),
    Rule("A passing wish", "working", 0.1, _WISH, needs_detail=True),
    Rule("A stated preference", "semantic", 0.7, _PREFERENCE, durable=True),
    Rule("A plan", "episodic", 0.4, _PLAN, needs_detail=True),
    Rule("A date ahead", "episodic", 0.4, _OCCASION, needs_detail=True),
    Rule("A lasting fact", "semantic", 0.8, _LASTING, durable=True),
    Rule("An event in the user's life", "episodic", 0.7, _LIFE_EVENT),
    Rule("A fact about the project", "semantic", 0.6, _PROJECT_FACT),
    Rule("An ongoing activity", "semantic", 0.4, rf"{_I}\w{{2,}}ing\b", needs_detail=True),
    Rule("Something that happened", "episodic", 0.4, _EVENT, needs_detail=True),
    Rule("A stated fact", "semantic", 0.5, _FACT),
    Rule("A fact about someone else", "semantic", 0.5, _ABOUT_ANOTHER),
    Rule("A detail about the user", "semantic", 0.3, _MENTION, needs_detail=True),
)
ASKED = "Asked to be remembered"
ON_REQUEST = Rule(ASKED, "semantic", 1.0, "", durable=True)
_MOOD = rf"(?i)(?!{_ME})|(?:I|we)(?:'m|'re| am| are| was| were| felt| feel| think| don't| do not| can't)\b(?! \w+ing)"
_OWN_LIFE = (
    rf"(?i)\w (?:my|our) (?:{_KIN}|new|old|recent|last|first|upcoming|current)|\w (?:I|we){_ADVERBS} {_PAST}"
    rf"|^(?:I|we)(?:'ve| have)?{_ADVERBS} (?!was|were|been){_PAST}.*\b(?:my|our|an?|some) "
    r"|^(?:I|we)(?:'ve| have) been (?!thinking|meaning|trying)\w+ing .*\b(?:my|our|an?|some) |\b(?:recently|lately)\b"
)

_UNREAL = r"(?i)^(?:if|unless|I wish)\b|\bif (?:I|we)\b|\bhypothetical|…"
_SENSITIVE = (
    r"(?i)[$€£¥] ?\d|\d ?(?:mg|k a year|dollars|euros|pounds|usd|eur)\b|\b(?:diagnos|allerg|diabet|cancer|asthma"
    r"|depress|anxiety|adhd|autis|bipolar|ptsd|hiv\b|epilep|migraine|arthritis|chronic|disorder|disease|illness"
    r"|disabilit|symptom|therap|psychiatr|medic[ai]|prescri|insulin|surgery|injur|infect|pregnan|miscarr|abortion"
    r"|ivf\b|blood|hospital\b|doctor|dentist|pain\b|pills?\b|rehab|sober|addict|alcoholi|salary|income|earn\b|debt"
    r"|loan|mortgage|bankrupt|savings|bank account|credit (?:card|score)|net worth|gay\b|lesbian|bisexual|transgender"
    r"|queer|religio|muslim|jewish|hindu|christian|catholic|atheist|voted?\b|democrat|republican|immigra|asylum|arrest"
    r"|convict|prison|lawsuit|divorc|passport|social security|ssn\b)"
)
_ABOUT_THE_WORK = (
    rf"(?i)\b{_THE_PROJECT}|`|\w\.(?:py|[jt]sx?|rs|go|toml|ya?ml|json|csv|md)\b|\b(?:repo|codebase"
    r"|commit(?:s|ting)?(?! to)|branch|deploy\w*|staging|CI|API|database|backend|frontend|endpoints?|migrations?"
    r"|(?<!blood )tests|lint\w*|merge|PRs?|push to|function|script|regex|variable|bug|refactor\w*|compil\w+"
    r"|(?:my|the|this) code|files?|server|logs?|output|timeout|columns?|dicts?|arrays?|config|dependenc\w+|cache"
    r"|sprint|terminal)\b"
)


def rule_for(remark: str) -> Rule | None:
    main = re.sub(rf"(?i)^(?!{_ME})(?:[^,]{{1,80}},|(?:\w+ ){{0,3}}(?:{TIME}|ago|now))\s(?={_ME})", "", remark)
    hedged = re.sub(rf"(?i)^I (?:think|believe|guess|know)(?: that)? (?={_ME})", "", main)
    rule = next((rule for rule in _RULES if any(re.match(rule.pattern, text, re.I) for text in (remark, hedged))), None)
    if rule is None or (rule.kind != "procedural" and re.match(_CHATTER, hedged, re.I)):
        return None
    if re.match(r"(?i)I(?:'d| would) ", main):  # "I'd prefer" is often about today's choice alone
        return rule._replace(durable=False)
    return rule if hedged == main else rule._replace(durable=False, needs_detail=True)


def is_worth_keeping(remark: str, rule: Rule) -> bool:
    if re.search(_UNREAL, remark) and rule.kind != "procedural":
        return False
    about_the_work = re.search(_ABOUT_THE_WORK, remark)
    if about_the_work and re.match(r"(?i)I have an? |my (?:\w+ )?(?:code|script|function|file|output|tests) ", remark):
        return False  # the setting of one question
    if not rule.needs_detail:
        return len(remark.split()) > 2 or (rule.durable and "'" in remark)  # "I'm vegan", but not "I have"
    if about_the_work:  # the steps of a coding task are full of names and numbers
        return bool(re.search(rf"{TIME}|\bworking on\b", remark))
    if re.match(r"(?i)I(?: think I)?(?:'ll| will| might)", remark):  # taking up a suggestion
        return bool(re.search(TIME, remark))
    is_full_account = rule.kind != "working" and len(remark.split()) > 6 and not re.match(_MOOD, remark)
    return is_full_account or (len(remark.split()) > 3 and bool(details(remark) or re.search(_OWN_LIFE, remark)))


def is_sensitive(text: str) -> bool:
    return bool(re.search(_SENSITIVE, text))


def sensitive_words(text: str) -> list[str]:
    return re.findall(rf"{_SENSITIVE}\w*", text)


def is_personal(text: str, rule: Rule) -> bool:
    """Whether a remark is about the user, and not about the project at hand."""
    is_joint = rule.pattern in (_PROJECT_FACT, _DECISION, _INSTRUCTION) and re.match(r"(?:We|Let's|Our|Use)\b", text)
    # "I'm a backend developer" and "I prefer small commits" hold in every project.
    is_own = rule.pattern in (_LASTING, _LIFE_EVENT, _PREFERENCE) and not re.search(_THE_PROJECT, text)
    return is_own or not (is_joint or re.search(_ABOUT_THE_WORK, text))
