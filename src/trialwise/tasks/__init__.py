"""What each task means: decoding, scores, exclusions and designs."""
