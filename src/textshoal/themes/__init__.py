"""What people decide about the themes, what is learnt from that, and how a text's themes are decided."""
