"""What do two models agree on?"""

import kgharvest as kg

symbol = kg.read_relations("conceptnet")["SymbolOf"]
bert, roberta = (kg.harvest(symbol, top=20, scorer=name) for name in ("bert", "roberta"))
print("Both:", roberta.filter(lambda fact: fact in bert))
print("RoBERTa alone:", roberta.filter(lambda fact: fact not in bert))
