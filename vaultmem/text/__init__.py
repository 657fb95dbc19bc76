"""Rules about text. Pure functions from strings to findings; nothing here knows of files or vaults.

- Words and sentences: `words`, `english`, `prose`, `messages`.
- Time: `dates`, `plans`.
- What is withheld: `secrets`, `asides`, `confidences`, `answers`, `echoes`, `requests`, `off_record`.
- What is worth keeping, and what it replaces: `statements`, `contradictions`.
"""
