"""The pages for recruiting, paying and erasing a crowd's workers."""
