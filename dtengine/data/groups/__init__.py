"""Which rows belong to one customer, patient or household."""
