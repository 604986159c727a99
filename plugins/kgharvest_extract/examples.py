"""The examples that `llm` shows when it is given none."""

from kgharvest import Document

BUILT_IN = [
    Document(
        "The Forth Bridge crosses the Firth of Forth in Scotland and opened in 1890.",
        [
            ("Forth Bridge", "crosses", "Firth of Forth"),
            ("Forth Bridge", "location", "Scotland"),
            ("Forth Bridge", "opening year", "1890"),
        ],
    ),
    Document("Thanks for your message, and see you soon.", []),
    Document(
        "Aspirin inhibits cyclooxygenase. The drug, first sold by Bayer, is used to treat fever.",
        [
            ("Aspirin", "inhibits", "cyclooxygenase"),
            ("Aspirin", "first sold by", "Bayer"),
            ("Aspirin", "treats", "fever"),
        ],
    ),
    Document(
        "Chinua Achebe, a novelist born in Ogidi, wrote Arrow of God. He taught at Bard College.",
        [
            ("Chinua Achebe", "occupation", "novelist"),
            ("Chinua Achebe", "birth place", "Ogidi"),
            ("Arrow of God", "author", "Chinua Achebe"),
            ("Chinua Achebe", "employer", "Bard College"),
        ],
    ),
]
