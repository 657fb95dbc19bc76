"""Getting, preparing and running the models. All inference is here, and each kind of model has a folder."""
