"""The words of health, money and like matters. Privacy rests on these, so that it holds on a machine with no reader."""

import re

_SENSITIVE = (
    r"(?i)[$€£¥] ?\d|\d ?(?:mg|k a year|dollars|euros|pounds|usd|eur)\b|\b(?:diagnos|allerg|diabet|cancer|asthma"
    r"|depress|anxiety|adhd|autis|bipolar|ptsd|hiv\b|epilep|migraine|arthritis|chronic|disorder|disease|illness"
    r"|disabilit|symptom|therap|psychiatr|medic[ai]|prescri|insulin|surgery|injur|infect|pregnan|miscarr|abortion"
    r"|ivf\b|blood|hospital\b|doctor|dentist|pain\b|pills?\b|rehab|sober|addict|alcoholi|salary|income|earn\b|debt"
    r"|loan|mortgage|bankrupt|savings|bank account|credit (?:card|score)|net worth|gay\b|lesbian|bisexual|transgender"
    r"|queer|religio|muslim|jewish|hindu|christian|catholic|atheist|voted?\b|democrat|republican|immigra|asylum|arrest"
    r"|convict|prison|lawsuit|divorc|passport|social security|ssn\b"
    r"|take[- ]home (?:pay|about|\d)|(?:months?|years?) clean|(?:to|in|at) (?-i:AA|NA)\b)"
)


def is_sensitive(text: str) -> bool:
    return bool(re.search(_SENSITIVE, text))


def sensitive_words(text: str) -> list[str]:
    return re.findall(rf"{_SENSITIVE}\w*", text)
