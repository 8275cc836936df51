from core.views.sentences.glossary import TERMS
from pages.widgets.inspect.screen import show_screen

show_screen("embeddings", help=TERMS["Embedding"])
