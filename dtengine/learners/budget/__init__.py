"""Trees that weigh what their tests cost: the cheapest in all, and the best for each budget."""
