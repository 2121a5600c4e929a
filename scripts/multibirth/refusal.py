"""The one error that users are meant to see."""


class Refusal(Exception):
    """Input that cannot be analysed. The message names the place, the cause and the remedy."""
