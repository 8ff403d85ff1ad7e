"""From a reading to a decision: rules held as data, and the engines that apply them."""
