"""What the five audits share."""
