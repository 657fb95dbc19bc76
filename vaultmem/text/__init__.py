"""Rules about English text. Pure functions from strings to findings; nothing here knows of files or vaults.

`contradictions`, `plans` and `statements` each answer one question, and share `english`, `prose` and `dates`.
"""
