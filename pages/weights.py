from pages.widgets.inspect.screen import show_screen

show_screen("weights")
