"""What the policies practise, and how they are rewarded."""
