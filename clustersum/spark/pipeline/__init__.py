"""DataFrame in, DataFrame out: the stages, their UDFs and the broadcast model."""
