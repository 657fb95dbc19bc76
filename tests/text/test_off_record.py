"""Requests not to remember, and the messages that each one covers."""

import pytest

from vaultmem.text.off_record import off_the_record

FACT = "I work at Quokka Labs."
OTHER = "I like figs."


def left_out(*said):
    return off_the_record([{"role": "user", "content": text} for text in said])


def listed(text):
    return [each.strip() for each in text.split("|")]


@pytest.mark.parametrize(
    "opening",
    listed("""pls don't save this: | Keep this private: | Don't put this in memory: | Between you and me, | OTR:
    | This is confidential. | do not store this - | don't rember this, | dont remember this but | Off the record,
    | just between us | Nicht merken: | Entre nous, | No guardes esto: | Не запоминай: | 不要记住："""),
)
def test_a_request_covers_the_message_that_it_opens(opening):
    assert left_out(OTHER, f"{opening} {FACT}", OTHER) == {1}


@pytest.mark.parametrize("typed", [str, str.upper, lambda text: text.replace("'", "’")])
@pytest.mark.parametrize(
    "asked",
    listed("""pls forget that | oops forget that | delete that | Please delete that from your memory.
    | wait no, keep that between us | oops pls forget i said that | actually delete that lol | can u forget that?
    | pretend I never said that | I shouldn't have said that, forget it | that's confidential btw
    | forget my last message
    | Vergiss das bitte | oublie ça | olvida eso | esquece isso | vergeet dat maar | забудь это | 忘掉刚才的话
    | 今のは忘れて"""),
)
def test_a_request_by_itself_covers_the_message_before(asked, typed):
    assert left_out(OTHER, FACT, typed(asked), OTHER) == {1, 2}


@pytest.mark.parametrize(
    "asked", listed("Don't remember the next message. | Between you and me... | don't save what I'm about to say")
)
def test_a_request_may_cover_the_next_message(asked):
    assert left_out(OTHER, asked, FACT, OTHER) == {1, 2}


@pytest.mark.parametrize(
    "asked",
    listed("""Please don't remember anything from this conversation. | Forget this whole conversation.
    | This whole chat is off the record. | Don't save any of this. | Vergiss dieses Gespräch | delete this chat pls"""),
)
def test_a_request_may_cover_the_whole_chat(asked):
    assert left_out(FACT, OTHER, asked, OTHER) == {0, 1, 2, 3}


def test_a_request_about_a_topic_covers_what_was_said_of_it():
    assert left_out(FACT, OTHER, "Forget what I said about my job.") == {0, 2}


def test_a_topic_that_cannot_be_found_covers_all_that_came_before():
    assert left_out(FACT, OTHER, "Forget what I said about my hobby.", OTHER) == {0, 1, 2}


@pytest.mark.parametrize(
    "said",
    [
        ["There is an unused helper in utils.py", "delete that"],
        ["Add a retry method", "keep it private"],
        [FACT, "delete that file"],
        [FACT, "that never gets called, remove it"],
        [FACT, "I always forget that."],
        [FACT, "Don't forget that I like figs."],
        [FACT, "The cost is split between you and me."],
        [FACT, "Don't keep it in memory for long, stream the file"],
        [FACT, "我忘了这个词"],
    ],
)
def test_like_words_about_other_things_cover_nothing(said):
    assert left_out(*said) == set()
