from explainee.client import connect as connect
from explainee.correction import correct as correct
from explainee.display import bars as bars
from explainee.display import heatmap as heatmap
from explainee.errors import InputError as InputError
from explainee.fitting import fit as fit
from explainee.items.making import make_items as make_items
from explainee.narrative import justify as justify
from explainee.pieces import words as words

__version__: str
