"""Drawing from plain arrays. Import it on first use: matplotlib is slow to load."""
