def install(window):
    pass
