"""What released versions left with their users: pickles, and programs that follow their docs."""
