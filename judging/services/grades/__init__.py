"""From a pool of texts to a relevance study: assess, adjudicate, save, review and select."""
