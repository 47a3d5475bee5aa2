"""From pictures to an INT8 model that has passed the accuracy gate."""
