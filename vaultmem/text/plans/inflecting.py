"""Verb templates such as "{VBD:fly}", filled from the lexicon, which is loaded only when a plan is revised."""

import re


def inflected(words: str) -> str:
    """`words` with each template filled. Raises LookupError where the lexicon shows that the sentence was misread."""
    return re.sub(r"\{(\w+):(\w+)\}", lambda template: _inflect(template[2].lower(), template[1]), words)


def _inflect(word: str, form: str) -> str:
    """`form` is a Penn tag; "was" for the verb that agrees with a noun; or says what to do if it may be no verb."""
    from lemminflect import getAllInflections, getAllLemmas, getInflection

    if form == "was":
        singulars = getAllLemmas(word).get("NOUN", (word,))
        return "was" if word in singulars else "were"
    if form == "if_verb" and set(getAllLemmas(word)) != {"VERB"}:
        return word
    if not getAllInflections(word, "VERB"):
        if form == "going_to":
            return f"went to {word}"
        if form == "any_verb" and not word.endswith(("ing", "ly")):  # too new for the lexicon: "onboard the team"
            return word.removesuffix("e") + "ed"
        if not word.endswith(("ing", "s")):
            raise LookupError(word)
        word = getAllLemmas(word)["VERB"][0]
    tag = form if form.startswith("VB") else "VBD"
    return str(getInflection(word, tag)[0])
