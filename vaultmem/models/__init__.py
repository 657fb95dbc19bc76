"""Getting, preparing and running the models. All inference is here."""
