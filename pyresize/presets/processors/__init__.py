"""The image processors of transformers: each is a row of defaults and of the steps that read them."""
