"""The words of plans. A list in one string is parted by "|", so that it can stand in a pattern."""

from typing import Literal

from vaultmem.text.english import HEDGES, PERSONS

# How surely a date names one occasion: "next Friday", "this month" (under way), "14 April", "in June" or "on Friday".
Timing = Literal["once", "now", "day", "loose"]

PRONOUNS = f"{PERSONS}|it|there"
MOVING = "going|flying|coming|leaving|moving|driving|travell?ing|heading|visiting|staying|meeting|returning|sailing"
ARRANGED = "due|scheduled|planned|booked|set (?:to|for)|slated|expected|supposed|meant|likely|unlikely|pencill?ed"
ADVERBS = rf"(?: (?:also|still|just|now|then|all|both|finally|definitely|really|actually|currently|{HEDGES}))*"
WISHES = "hope|plan|want|intend|aim|expect|need|wish"
ONE_OFF = "leave|depart|arrive|land|fly|flie|start|begin|end|finish|expire|launch|move|graduate|retire|turn|return"
TIMETABLED = f"{ONE_OFF}|open|close|run|take|meet|go|come|ship|visit|sail|play|resume|reopen|get|happen|join|kick"
AWAITING = r"preparing|saving|waiting|looking|dreading|counting|feeling|worrying|wondering|getting (?:ready|\w+er)"
UNDECIDED = "planning|hoping|thinking|considering|aiming|intending|expecting|trying|wanting|leaning|looking to|to"
PLACES = "school|college|university|church|bed|hospital|court|town|camp|class|market|sea|dinner|lunch|brunch|trial"
WHEREABOUTS = "away|off|out|abroad|back|unavailable|on (?:leave|holiday|vacation|call|duty)|(?:in|at)(?! #)"
EVENTS = (
    "appointment|meeting|interview|exam|test|deadline|wedding|funeral|party|flight|train|trip|conference|workshop|call|"
    "concert|gig|show|launch|release|demo|review|presentation|talk|surgery|operation|check-?up|hearing|viva|drill|race|"
    "marathon|match|game|dinner|lunch|offsite|retreat|ceremony|graduation|reunion|audit|inspection|session|move|visit|"
    "defen[cs]e|recital|webinar|kick-?off|scan|viewing|reservation|booking|migration|cutover|freeze|last day|first day|"
    "election|vote|haircut|summit|hackathon|tournament|final|premiere|opening|closing|delivery|trial|date|tickets?|"
    "[a-z]*warming|shower|barbecue|picnic|gala|exhibition|course|lease|contract|internship|job|project|sprint|visa|beta"
)
CALENDAR = "birthday|anniversary|annual|christmas|clocks"
RECURRING = (
    f"{CALENDAR}|season|year|(?<!last )(?<!first )day|week|quarter|fiscal|recurring|"
    "regular|usual|standing|rent|tax(?:es)?|payroll|shift|stand-?up|(?:team|staff) meeting|cron|nightly|release train|"
    "hours"
)
SUBORDINATE = "that|which|who|whose|what|why|how|when|where|because|once|was|were|had|did|would|i|we|he|she|they"
AUXILIARY = (
    r"(?:(?<![\w'-])(?<!to )(?<!the )(?:will|shall|won't|am|is|are|isn't|aren't|might|may|could|must|should|can't|"
    r"cannot|would|has|have|don't|doesn't)|(?<=\w)'(?:ll|m|re|d|ve)|(?:(?<=\b[Hh]e)|(?<=\b[Ss]he)|(?<=\b[Ii]t)|"
    r"(?<=here))'s|(?<=\w)'s(?= [a-z]+ing (?:to|his|her|the|a|an)\b))(?![\w'-])"
)
SIMPLE_PRESENT = rf"(?<![\w'-])(?:{WISHES}|{TIMETABLED})(?:e?s)?(?![\w'-])"
WILL = ("will", "'ll", "shall", "won't")
HAVE = ("has", "have", "'ve")
_BE = {"am": "was", "'m": "was", "is": "was", "'s": "was", "are": "were", "'re": "were"}
PAST = _BE | dict.fromkeys(WILL, "would") | dict.fromkeys(HAVE, "had")
PAST |= {"isn't": "wasn't", "aren't": "weren't", "won't": "wouldn't", "don't": "didn't", "doesn't": "didn't"}
PAST |= {"must": "had to", "can't": "couldn't", "cannot": "could not"}
