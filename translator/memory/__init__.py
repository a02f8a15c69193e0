"""People's translations and terms, which come before the model's.

`Memory` holds the pairs of an index sentence by sentence, and `Glossary` the user's terms. A sentence that the memory
has needs no model. For any other, `PeoplesWording` adds hypotheses to the model's list.
"""
