"""The paper's example: will a stock be higher in ten trading days?"""
